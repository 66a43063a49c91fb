-- For each line of its input, keeps a longer list, collects, and answers.
module Main (main) where

import Control.Exception (evaluate)
import Control.Monad (forM_)
import Data.IORef
import System.IO
import System.Mem (performMajorGC)

main :: IO ()
main = do
  hSetBuffering stdout LineBuffering
  kept <- newIORef []
  orders <- lines <$> getContents
  forM_ orders $ \order -> do
    more <- evaluate (reverse [1 .. 100000 + length order])
    modifyIORef' kept (more :)
    performMajorGC
    print . length =<< readIORef kept
