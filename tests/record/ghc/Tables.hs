-- Containers with one large entry each.
module Main (main) where

import Control.Exception (evaluate)
import Data.IORef (newIORef, readIORef)
import qualified Data.IntMap.Strict as IntMap
import qualified Data.Map.Strict as Map
import qualified Holdfast

data Session = Session String !Int [Int]

{-# NOINLINE visits #-}
visits :: Int -> [Int]
visits count = let numbers = [1001 .. 1000 + count] in sum numbers `seq` numbers

{-# NOINLINE session #-}
session :: Int -> Session
session number = length user `seq` (Session user number $! visits (if number == 317 then 9900 else 2))
  where
    user = "user-" ++ show number

main :: IO ()
main = do
  byName <- newIORef =<< evaluate (Map.fromList [(user, each) | each@(Session user _ _) <- map session [1 .. 500]])
  byNumber <- newIORef =<< evaluate (IntMap.fromList [(key, visits (if key == 42 then 5000 else 1)) | key <- [1 .. 300]])
  Holdfast.snapshot "full"
  readIORef byName >>= print . sum . map (\(Session user number list) -> length user + number + sum list) . Map.elems
  readIORef byNumber >>= print . IntMap.size
