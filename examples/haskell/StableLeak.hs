-- Two sets of IORefs with the same contents. One is wanted; the other was handed to C, which never frees it.
-- The program does not call Holdfast: it only depends on the package.
module Main (main) where

import Control.Monad (forM, forM_, void)
import Data.IORef (IORef, newIORef, readIORef)
import Foreign.StablePtr (newStablePtr)
import System.Mem (performMajorGC)

payload :: Int -> [Int]
payload start = let numbers = [start + 1000 .. start + 1019] in sum numbers `seq` numbers

mkRef :: Int -> IO (IORef [Int])
mkRef start = newIORef $! payload start

leak :: Int -> IO ()
leak start = mkRef start >>= void . newStablePtr

keep :: Int -> IO (IORef [Int])
keep start = mkRef (negate start - 2000)

main :: IO ()
main = do
  wanted <- forM [1 .. 4000] keep
  forM_ [1 .. 10000] leak
  performMajorGC
  totals <- mapM (fmap sum . readIORef) wanted
  print (sum totals)
